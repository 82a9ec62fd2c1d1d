"""Runs a command, inside the sandbox, beside a server that plays the paid endpoint.

Every connection that the server gets is noted in /out/paid.
"""

import socketserver
import subprocess
import sys
import threading

PORT = 8765  # The sandbox has a loopback of its own.
URL = f"http://127.0.0.1:{PORT}"


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with open("/out/paid", "ab") as notes:
            notes.write(self.rfile.readline())
        self.wfile.write(b"HTTP/1.0 400 Bad Request\r\n\r\n")


if __name__ == "__main__":
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    with socketserver.ThreadingTCPServer(("127.0.0.1", PORT), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sys.exit(subprocess.run(sys.argv[1:], check=False).returncode)
