"""The least that an OpenID provider must do. It signs in whoever `email` names, without asking."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, provider = urlsplit(self.path), self.server
        if address.path == "/authorize":
            provider.asked = asked = dict(parse_qsl(address.query))
            self.reply({}, 302, Location=f"{asked['redirect_uri']}?{urlencode({'code': 'c', 'state': asked['state']})}")
        elif address.path == "/keys":
            self.reply({"keys": [provider.key.as_dict(private=False)]})
        else:
            paths = {
                "issuer": "",
                "authorization_endpoint": "/authorize",
                "token_endpoint": "/token",
                "jwks_uri": "/keys",
            }
            self.reply({name: provider.url + path for name, path in paths.items()})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        provider, now = self.server, int(time.time())
        claims = {"iss": provider.url, "aud": provider.asked["client_id"], "nonce": provider.asked["nonce"]}
        claims |= {"sub": "1", "email": provider.email, "iat": now, "exp": now + 60}
        token = jwt.encode({"alg": "RS256", "kid": provider.key.kid}, claims, provider.key)
        self.reply({"access_token": "a", "token_type": "Bearer", "id_token": token})

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@contextmanager
def openid_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as provider:
        provider.url = f"http://127.0.0.1:{provider.server_port}"
        provider.key = RSAKey.generate_key(auto_kid=True)
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        yield provider
        provider.shutdown()
