"""What makes a Raspberry Pi a recorder: its set-up, radio, button, light, USB backup and upgrades."""
