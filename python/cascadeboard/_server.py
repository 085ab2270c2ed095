"""Reaches a server. Each request has a connection of its own, so threads and forks share nothing."""

import ssl
import urllib.request
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import Any
from urllib.error import URLError
from urllib.parse import urlsplit

from ._errors import Error
from ._wire import BLOCK, Reply, Request

# A server gives up on a read after five minutes, and says so.
TIMEOUT_SECONDS = 330


class _Http(HTTPConnection):
    def request(self, *args: Any, **kwargs: Any) -> None:
        try:
            super().request(*args, **kwargs)
        except (ConnectionError, ssl.SSLEOFError):
            # A server that refuses an upload hangs up midway, and its reason is waiting to be read.
            if self.sock is None:
                raise


class _Https(_Http, HTTPSConnection):
    pass


class _Handler(urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
    def http_open(self, req: urllib.request.Request) -> HTTPResponse:
        return self.do_open(_Http, req, blocksize=BLOCK)

    def https_open(self, req: urllib.request.Request) -> HTTPResponse:
        return self.do_open(_Https, req, blocksize=BLOCK)


class Server:
    def __init__(self, url: str, token: str | None) -> None:
        parts = urlsplit(url)
        if not parts.hostname or parts.username or parts.query or parts.fragment:
            raise ValueError("give a server's address like https://example.com/board, and its token apart")
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise ValueError("the token has characters that no token has")
        self.site = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        # It follows no redirect, which would take the token elsewhere and turn a POST into a GET.
        self._opener = urllib.request.OpenerDirector()
        self._opener.add_handler(_Handler())
        if parts.hostname not in ("localhost", "127.0.0.1", "::1"):
            self._opener.add_handler(urllib.request.ProxyHandler())

    def send(self, request: Request) -> Reply:
        headers = self._headers | request.begin()
        asked = urllib.request.Request(self.site + request.target, request.body, headers, method=request.method)
        try:
            return Reply.read(self._opener.open(asked, timeout=TIMEOUT_SECONDS))
        except URLError as error:
            if isinstance(error.reason, ssl.SSLCertVerificationError):
                help = "set SSL_CERT_FILE to the certificate of its issuer"
                raise Error(f"{self.site} is not trusted: {error.reason.verify_message}", help) from None
            raise

    def close(self) -> None:
        """No connection outlives its request."""
