# What the avatar sees, in the world frame of its scene: metres, z up.
std_msgs/Header header
geometry_msgs/Point position  # of its eyes
float64 heading               # rad about z, from the x axis
TableObject[] objects         # the visible ones, the one that it holds, and points of interest
string held                   # the id of what it holds, or empty
uint32 goals                  # how many it has ended; send a view with the new count before a result
