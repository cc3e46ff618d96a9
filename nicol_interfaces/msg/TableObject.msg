# Something on the table, in the world frame.
string id                     # stays the same while the object is tracked
string name
geometry_msgs/Point position  # centre, m
geometry_msgs/Vector3 size    # extent along each world axis, m; zero if unknown
string[] attributes           # among them `held: SIDE`, `in: ID` and `on: ID`
Shape shape
