"""Addresses: a chat's id, followed by `:topic` in any topic but General."""

from dataclasses import dataclass
from typing import Self

from telegram import Message

from core.ports.bridge import Place

_GENERAL = 1  # Telegram numbers it so, but refuses that number in a send


@dataclass(frozen=True, slots=True)
class Address:
    chat: int
    topic: int | None = None

    @classmethod
    def of(cls, chat: int, topic: int | None) -> Self:
        return cls(chat, None if topic in (0, _GENERAL) else topic)

    @classmethod
    def parse(cls, address: str) -> Self:
        chat, _, topic = address.partition(":")
        return cls.of(int(chat), int(topic) if topic else None)

    def __str__(self) -> str:
        return f"{self.chat}:{self.topic}" if self.topic else str(self.chat)

    def place(self, title: str | None) -> Place:
        # A private chat has its person's id; every other chat's is negative.
        return Place(str(self), str(self.chat), direct=self.chat > 0, title=title or "")


def place_of(message: Message) -> Place:
    # A chain of replies has a thread id too, but is no conversation of its own.
    topic = message.message_thread_id if message.is_topic_message else None
    title = message.chat.effective_name
    if (opening := message.reply_to_message) and opening.forum_topic_created:
        title = f"{title} / {opening.forum_topic_created.name}"
    return Address.of(message.chat_id, topic).place(title)
