"""A Django app with a planted bug in each route. It prints its port, and listens on loopback.

Usage: django_app.py SECRET ALLOWED_HOST
"""
import hmac
import json
import sys
from wsgiref.simple_server import make_server

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

SECRET, ALLOWED_HOST = sys.argv[1:]
settings.configure(
    DEBUG=True,
    SECRET_KEY="only for tests",
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=[ALLOWED_HOST],
    MIDDLEWARE=["django.middleware.common.CommonMiddleware", "django.middleware.csrf.CsrfViewMiddleware"],
)


def verify(request, body):
    want = "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest()
    return HttpResponse(status=200 if hmac.compare_digest(want, request.headers["X-Hub-Signature-256"]) else 403)


def hook(request):
    return verify(request, request.body)


def dumps(request):
    return verify(request, json.dumps(json.loads(request.body)).encode())


def exception(request):
    return HttpResponse(json.loads(request.body)["data"]["plan"])


urlpatterns = [
    path("hook", csrf_exempt(hook)),
    path("csrf", hook),
    path("slash/", csrf_exempt(hook)),
    path("dumps", csrf_exempt(dumps)),
    path("exception", csrf_exempt(exception)),
]

server = make_server("127.0.0.1", 0, get_wsgi_application())
print(server.server_port, flush=True)
server.serve_forever()
