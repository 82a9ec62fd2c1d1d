"""What is open, and the answers that join several sources and analyses."""
