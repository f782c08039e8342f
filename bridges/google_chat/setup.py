"""What `checkback setup google-chat` says and asks. Google's console takes no file."""

import json
from collections.abc import Sequence

from bridges.google_chat.settings import GoogleChatSettings
from bridges.manifests import read_manifest
from bridges.platform import Question

CONSOLE = "https://console.cloud.google.com/apis/api/chat.googleapis.com/hangouts-chat"
WITHOUT_A_KEY = (
    "If your organisation forbids keys, as newer ones do, give the word default in place of the "
    "path. Checkback then uses Application Default Credentials: run it as the service account on "
    "Google Cloud, or sign in with: "
    "gcloud auth application-default login --impersonate-service-account=ACCOUNT"
)

QUESTIONS = (
    Question(
        "GOOGLE_CHAT_CREDENTIALS",
        "Path of the service account's key file, or default",
        secret=False,
    ),
    *(
        Question(f"GOOGLE_CHAT_{name}", prompt, secret=False, required=False)
        for name, prompt in (
            ("SUBSCRIPTION", "For Pub/Sub: projects/PROJECT/subscriptions/NAME"),
            ("AUDIENCE", "For HTTP: the endpoint URL, or a classic app's project number"),
            ("ADD_ON_ACCOUNT", "For an add-on over HTTP: its service account's address"),
        )
    ),
)


def steps() -> Sequence[str]:
    app = json.loads(read_manifest("google-chat.json"))
    (command,), pubsub = app["commands"], app["pubsub"]
    script = [
        "P=$(gcloud config get-value project); A=checkback@$P.iam.gserviceaccount.com",
        "gcloud services enable chat.googleapis.com pubsub.googleapis.com",
        "gcloud iam service-accounts create checkback",
        "gcloud iam service-accounts keys create checkback-key.json --iam-account=$A",
        "gcloud pubsub topics create checkback",
        "gcloud pubsub subscriptions create checkback --topic=checkback --expiration-period=never",
        *(
            "gcloud pubsub subscriptions add-iam-policy-binding checkback "
            f"--member=serviceAccount:$A --role={role}"
            for role in pubsub["subscriptionRoles"]
        ),
    ]
    return [
        "With gcloud set to a project in your Workspace organisation, make a key and a "
        "subscription:\n" + "\n".join(script),
        WITHOUT_A_KEY,
        f'Open {CONSOLE} and enter the name "{app["name"]}", the description '
        f'"{app["description"]}" and an avatar, such as {app["avatarUrl"]}. Where the page offers '
        f"them, tick: {'; '.join(app['functionality'])}. Under Visibility, add your address.",
        f"Add a command: id {command['id']}, type {command['type']}, name {command['name']}, "
        f'description "{command["description"]}".',
        "Under Connection settings choose Cloud Pub/Sub, with the topic "
        "projects/PROJECT/topics/checkback, and save. (With a public address you may choose "
        f"HTTP instead, with https://YOUR-HOST{app['http']['path']}, and skip the next step.)",
        "Let Chat publish. ACCOUNT is the service account that the page shows for an add-on, or "
        f"{pubsub['classicPublisher']} for a classic app:\n"
        "gcloud pubsub topics add-iam-policy-binding checkback "
        f"--member=serviceAccount:ACCOUNT --role={pubsub['topicRole']}",
    ]


async def last_steps(settings: GoogleChatSettings) -> Sequence[str]:
    find = "In Google Chat choose New chat, search for Checkback and send it a message."
    if settings.subscription:
        return [find]
    address = settings.endpoint_url or "the endpoint URL"
    return [f"Have an HTTPS proxy or tunnel pass {address} on to Checkback's port.", find]
