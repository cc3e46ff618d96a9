"""`nicol bench objects`: how truly, how soon and at what cost the robot sees its table."""
