"""The typing app: a JSON API and the page that uses it. Start with `app.py`."""
