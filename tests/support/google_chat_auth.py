"""Google's part in signing in: its certificates, the tokens on events, and access tokens."""

import json
import secrets
import time
from functools import cache

from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from google.auth import crypt, jwt

PROJECT_NUMBER = "424242424242"
CHAT_ACCOUNT = "chat@system.gserviceaccount.com"
ADD_ON_ACCOUNT = f"service-{PROJECT_NUMBER}@gcp-sa-gsuiteaddons.iam.gserviceaccount.com"
APP_ACCOUNT = "checkback@example-project.iam.gserviceaccount.com"


class ApiError(Exception):
    """An error reply. Only 400 and 401 show a mistake that the bot could have avoided."""

    def __init__(self, status, message, blameless=False):
        super().__init__(message)
        self.status = status
        self.blameless = blameless or status > 401


@cache
def _key(owner):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def _public_pem(owner):
    return _key(owner).public_key().public_bytes(Encoding.PEM, PublicFormat.PKCS1).decode()


class SignIn:
    def __init__(self, chat):
        self._chat = chat
        self.key_id = "first"  # a test changes it to rotate Google's key
        self.certificates_down = False
        self.certificate_fetches = 0
        self.scopes = {}  # by access token

    def key_file(self, token_url):
        pem = _key("app").private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        return json.dumps(
            {
                "type": "service_account",
                "client_email": APP_ACCOUNT,
                "private_key": pem.decode(),
                "token_uri": token_url,
            }
        )

    def event_token(self, audience, account, signer="google", key_id=None, **changes):
        """The bearer token of an event. `changes` replace its claims."""
        now = int(time.time())
        claims = {"iss": account, "aud": audience, "iat": now, "exp": now + 3600}
        if not audience.isdigit():
            claims |= {"iss": "accounts.google.com", "email": account, "email_verified": True}
        key = crypt.RSASigner(_key(signer), key_id or self.key_id)
        return jwt.encode(key, claims | changes).decode()

    async def certificates(self, request):
        self.certificate_fetches += 1
        if self.certificates_down:
            return web.Response(status=503)
        return web.json_response({self.key_id: _public_pem("google")})

    async def access_token(self, request):
        if self._chat.revoked:
            refusal = {"error": "invalid_grant", "error_description": "Invalid JWT Signature."}
            return web.json_response(refusal, status=400)
        claims = jwt.decode((await request.post())["assertion"], certs=_public_pem("app"))
        token = f"ya29.{secrets.token_hex(12)}"
        self.scopes[token] = claims["scope"]
        return web.json_response({"access_token": token, "expires_in": 3600})

    def require(self, request, scope):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if self._chat.revoked:
            raise ApiError(401, "Request had invalid authentication credentials.", blameless=True)
        if self.scopes.get(token) != f"https://www.googleapis.com/auth/{scope}":
            raise ApiError(401, f"This call needs a token for {scope}, and nothing else.")
