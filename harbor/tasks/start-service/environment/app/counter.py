import itertools
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

settings = json.loads(Path("/app/settings.json").read_text())
numbers = itertools.count(0, settings["step"])


class Counter(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(next(numbers)).encode())


server = HTTPServer(("127.0.0.1", 0), Counter)
Path("/app/port").write_text(str(server.server_port))
server.serve_forever()
