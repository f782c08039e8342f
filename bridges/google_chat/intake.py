"""Handing one event to the inbox, however it arrived, and showing the answer."""

from functools import partial

from bridges.answers import Answers
from bridges.google_chat.client import Client
from bridges.google_chat.inbound import joined, translate
from bridges.google_chat.posting import Poster
from bridges.google_chat.render import render
from bridges.google_chat.wire import Event
from core.ports.bridge import Closed, Inbox, Incoming, Place


class Intake:
    def __init__(self, client: Client, poster: Poster, answers: Answers) -> None:
        self._client = client
        self._poster = poster
        self._answers = answers

    async def take(self, event: Event, inbox: Inbox) -> None:
        """Return once the event is stored, or is known to be of no use."""
        if event.kind == "REMOVED_FROM_SPACE" and event.space and event.space.name:
            await inbox.closed(
                Closed("Checkback was removed from the space"), channel=event.space.name
            )
        elif arrival := joined(event):
            await inbox.joined(arrival)
        elif heard := translate(event, self._client.download):
            incoming, place = heard
            if answer := await inbox.receive(incoming):
                self._show(answer, incoming, place)

    def _show(self, answer: str, incoming: Incoming, place: Place) -> None:
        """Post the answer privately.

        It cannot go in the HTTP reply, because Pub/Sub has none and a reply cannot be deduplicated.
        """
        send = partial(self._poster.send, place, viewer=incoming.sender.id)
        self._answers.show(
            answer, render, lambda n, part: partial(send, part, f"answer {n} to {incoming.key}")
        )
