"""A Flask app with a planted bug in each route. It prints its port, and listens on loopback.

Usage: flask_app.py SECRET OTHER_SECRET
"""
import hmac
import json
import sys

from flask import Flask, abort, request
from werkzeug.debug import DebuggedApplication
from werkzeug.serving import make_server

SECRET, OTHER_SECRET = sys.argv[1:]
app = Flask(__name__)
app.debug = True


def verify(body, secret=SECRET):
    want = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    if not hmac.compare_digest(want, request.headers["X-Hub-Signature-256"]):
        abort(401)
    return "ok"


@app.post("/dumps")
def dumps():
    return verify(json.dumps(request.json).encode())


@app.post("/compact")
def compact():
    return verify(json.dumps(request.json, separators=(",", ":")).encode())


@app.post("/other-secret")
def other_secret():
    return verify(request.data, OTHER_SECRET)


@app.post("/slash/")
def slash():
    return verify(request.data)


@app.post("/exception")
def exception():
    return request.json["data"]["plan"]


@app.get("/get-only")
def get_only():
    return "ok"


server = make_server("127.0.0.1", 0, DebuggedApplication(app, evalex=False))
print(server.server_port, flush=True)
server.serve_forever()
