"""`nicol bench motion`: pointing, giving and stopping, scored by the physics."""
