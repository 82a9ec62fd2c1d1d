"""What a request, a layer and a session cost."""
