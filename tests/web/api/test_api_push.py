"""Web Push, to a loopback push service, read as the device would read it."""

import base64
import json
import os
from collections import deque

import pytest
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from py_vapid import Vapid

from core.model.conversation import open_conversation
from core.ports.bridge import Place
from tests.support.chat import serve
from tests.support.clock import FakeClock
from tests.support.service import serving
from tests.support.waiting import until


class Phone:
    def __init__(self):
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self._public = self._key.public_key().public_bytes(
            Encoding.X962, PublicFormat.UncompressedPoint
        )
        self.status = 201
        self.refused = 0
        self.inbox = deque()

    def subscription(self):
        keys = {"p256dh": self._public, "auth": self._auth}
        encoded = {
            name: base64.urlsafe_b64encode(key).decode().rstrip("=") for name, key in keys.items()
        }
        return {"endpoint": self.url, "expirationTime": None, "keys": encoded}

    async def take(self, request):
        if self.status == 201:
            self.authorization = request.headers["Authorization"]
            self.inbox.append(await request.read())
        else:
            self.refused += 1
        return web.Response(status=self.status)

    async def next(self):
        """Decrypted as RFC 8291 has it."""
        await until(lambda: self.inbox)
        body = self.inbox.popleft()
        assert len(body) <= 4096
        salt, sender, sealed = body[:16], body[21:86], body[86:]
        peer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), sender)
        info = b"WebPush: info\0" + self._public + sender
        secret = HKDF(SHA256(), 32, self._auth, info).derive(self._key.exchange(ec.ECDH(), peer))
        key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(secret)
        nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(secret)
        return json.loads(AESGCM(key).decrypt(nonce, sealed, None).rstrip(b"\0")[:-1])


@pytest.fixture
async def phone():
    phone, app = Phone(), web.Application()
    app.router.add_post("/", phone.take)
    server, phone.url = await serve(app)
    yield phone
    await server.cleanup()


async def subscribe(http, phone):
    assert (await http.put("/api/push", json=phone.subscription())).status == 200


async def pushing(api):
    return [device["pushes"] for device in (await api.get("/api/devices"))["devices"]]


async def test_only_pings_for_the_owner_are_pushed_each_once(tmp_path, browser, phone):
    people = {"CHECKBACK_OPERATORS": "slack:U1", "CHECKBACK_ALLOW": "slack:U2"}
    async with serving(tmp_path, **people) as api:
        chat, ctx = await api.new_chat(title="Deploy"), api.service.engine.ctx
        await api.post(f"{chat}/posts", text="before subscribing", ping=True)
        for _ in range(2):  # the same browser, signed in again
            await subscribe(await browser(api), phone)

        def in_slack(tx):
            here = open_conversation(ctx, tx, "slack", Place("C1/1", "C1"))
            for _ in range(600):
                here.post("reply", "routine")
            here.post("reply", "for a member", ping=["slack:U2"])
            here.post("reply", "for an operator", ping=["slack:U1"])

        await ctx.db.write(in_slack)
        await api.post(f"{chat}/posts", text="an ordinary reply")
        text = r"**Done** at [14:32](time:1): `make` a\_b " + "😀" * 5000
        message = await api.post(f"{chat}/posts", text=text, ping=True)

        assert (await phone.next())["body"] == "for an operator"
        pushed = await phone.next()
        assert pushed["body"].startswith("Done at 14:32: make a_b 😀")
        assert (pushed["title"], pushed["message_id"]) == ("Deploy", message["id"])
        assert Vapid.verify(phone.authorization)
        assert phone.authorization.endswith((await api.get("/api/push"))["public_key"])
        assert await pushing(api) == [False, True]


async def test_a_push_that_failed_is_sent_after_a_restart_and_a_dead_one_dropped(
    tmp_path, browser, phone
):
    async with serving(tmp_path, clock=FakeClock()) as api:
        chat = await api.new_chat()
        await subscribe(await browser(api), phone)
        await api.post(f"{chat}/posts", text="first", ping=True)
        assert (await phone.next())["body"] == "first"
        phone.status = 503
        await api.post(f"{chat}/posts", text="second", ping=True)
        await until(lambda: phone.refused)
    phone.status = 201
    async with serving(tmp_path, clock=FakeClock()) as api:
        assert (await phone.next())["body"] == "second"
        phone.status = 410
        await api.post(f"{chat}/posts", text="third", ping=True)

        async def dropped():
            return await pushing(api) == [False]

        await until(dropped)


async def test_a_subscription_is_checked(api, browser, phone):
    http, good = await browser(api), phone.subscription()
    off_the_curve = good["keys"] | {"p256dh": "B" + "A" * 86}
    for wrong, field in (
        ({"endpoint": "ftp://x"}, "endpoint"),
        ({"keys": off_the_curve}, "p256dh"),
    ):
        response = await http.put("/api/push", json=good | wrong)
        assert (response.status, field in (await response.json())["error"]) == (400, True)
    assert (await api.request("PUT", "/api/push", json=good))[0] == 400
