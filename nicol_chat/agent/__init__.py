"""The one loop for robot and avatar: understand, resolve, check, act, speak."""
