# The Slack app. `checkback setup slack` prints a link that creates it from this file.
# For HTTP in place of Socket Mode, see docs/slack.md.
display_information:
  name: Checkback
  description: When an agent says it will check back, it does.
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Checkback
    always_online: true
  shortcuts:
    - name: Keep an eye on this
      type: message
      callback_id: keep_an_eye
      description: Have Checkback follow this and report in its thread
  slash_commands:
    - command: /checkin
      description: See or stop what Checkback is waiting on, or ask for something
      usage_hint: list | stop | now | snooze 20m | run COMMAND | jobs | help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:read
      - im:write
      - mpim:history
      - mpim:read
      - reactions:write
      - usergroups:read
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - channel_archive
      - channel_deleted
      - channel_id_changed
      - channel_left
      - group_archive
      - group_deleted
      - group_left
      - member_joined_channel
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  token_rotation_enabled: false
