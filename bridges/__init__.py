"""Where people are: the chat services, and the HTTP API with its page.

Each chat service's folder has the same files for the same jobs:

    __init__     its `Platform`; like `settings` and `setup`, it loads no SDK
    settings     its variables
    setup        what `checkback setup` says and asks
    doctor       what `checkback doctor` checks
    bridge       the `ChatBridge`, which puts the rest together
    client       the SDK, with its unsafe defaults turned off
    errors       the SDK's errors as `DeliveryError`s
    places       how a conversation's address is written
    connection   getting events over a connection of ours, and keeping it alive
    webhook      getting events by HTTP, where the service offers that
    wire         the service's JSON, where the SDK has no types for it
    inbound      its events as `Said`, `Commanded` and `Pressed`
    text         a message's words as they were typed
    quotes       what a message replies to, forwards or embeds
    history      what others have said in a thread, where the service tells
    intake       handing events to the inbox, and showing the answers
    dialects     its markup
    render       a `Post` as messages within its limits
    plain        simpler forms of a message, for when the service refuses it
    posting      sending, editing and deleting them

Any other file does a job that only that service needs.
"""
