"""Transcription, by a loopback stand-in for an OpenAI-compatible API."""

from aiohttp import web

from runners import voice
from tests.support.chat import serve
from tests.support.service import serving

RECORDING = {"data": b"opus", "headers": {"Content-Type": "audio/webm;codecs=opus"}}
KEY = "key-of-the-transcriber"


async def test_a_recording_goes_to_the_endpoint_and_is_not_kept(tmp_path):
    calls = []
    answers = [
        web.json_response({"text": " Run the tests. "}),
        web.json_response({"text": ""}),
        web.json_response({"error": {"message": f"Incorrect key {KEY}"}}, status=401),
    ]

    async def transcribe(request):
        form = await request.post()
        with form["file"].file as file:
            sent = (form["model"], form["file"].filename, file.read())
        calls.append((request.headers["Authorization"], *sent))
        return answers.pop(0)

    app = web.Application()
    app.router.add_post("/v1/audio/transcriptions", transcribe)
    server, url = await serve(app)
    settings = {"CHECKBACK_TRANSCRIPTION_URL": f"{url}/v1/", "CHECKBACK_TRANSCRIPTION_API_KEY": KEY}
    async with serving(tmp_path, **settings) as api:
        results = [await api.request("POST", "/api/transcriptions", **RECORDING) for _ in range(3)]
        await server.cleanup()
        results.append(await api.request("POST", "/api/transcriptions", **RECORDING))

    assert calls[0] == (f"Bearer {KEY}", "whisper-1", "speech.webm", b"opus")
    assert results[0] == (200, {"text": "Run the tests."})
    causes = ("no words", "Incorrect key [secret]", "cannot be reached")
    for (status, answer), cause in zip(results[1:], causes, strict=True):
        assert (status, cause in answer["error"]) == (400, True)
    assert list((tmp_path / "home/uploads").iterdir()) == []


async def test_with_no_transcriber_the_refusal_says_how_to_set_one_up(api, monkeypatch):
    monkeypatch.setattr(voice, "find_spec", lambda _: None)
    status, answer = await api.request("POST", "/api/transcriptions", **RECORDING)
    assert status == 400
    assert "CHECKBACK_TRANSCRIPTION_URL" in answer["error"]
    assert "`voice` extra" in answer["error"]
