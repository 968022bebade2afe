"""Prints the subject, words and date of each message in an mbox as JSON, with null where `email` cannot decode one."""

from __future__ import annotations

import datetime
import email
import email.policy
import json
import mailbox
import re
import sys
from email.message import Message
from typing import cast


def get_charset(part: Message) -> str:
    return str(part.get_param("charset") or "utf-8")


def extract_text(message: Message) -> str:
    texts = []
    for part in message.walk():
        if part is not message and part["subject"]:
            texts.append(part["subject"])
        if part.get_content_maintype() == "text":
            text = cast(bytes, part.get_payload(decode=True)).decode(get_charset(part))
            texts.append(re.sub(r"<[^>]*>", " ", text) if part.get_content_subtype() == "html" else text)
        elif not part.is_multipart():
            raise ValueError("no parts were found")
    return " ".join(" ".join(texts).split())


def decode_message(content: bytes) -> dict[str, str] | None:
    message = email.message_from_bytes(content, policy=email.policy.default)
    try:
        body = extract_text(message)
        str(message["subject"]).encode()
    except (LookupError, ValueError):
        return None
    date = message["date"].datetime.astimezone(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if message["date"] else ""
    return {"Subject": str(message["subject"]), "Body": body, "Date": date}


if __name__ == "__main__":
    messages = mailbox.mbox(sys.argv[1], create=False)
    json.dump([decode_message(messages.get_bytes(key)) for key in messages.iterkeys()], sys.stdout)
