# The rough solid of an object, in the world frame: an upright box, or an upright cylinder.
geometry_msgs/Point centre  # m
geometry_msgs/Vector3 size  # length, width and height, m; zero if unknown
float64 heading             # of its length, from x towards y, rad
bool round                  # seen from above, it is an ellipse
bool hollow                 # it is open at the top
bool domed                  # nothing would stay on it
