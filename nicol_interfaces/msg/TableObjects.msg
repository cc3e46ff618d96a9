# Everything on the table, as of the stamp.
std_msgs/Header header
TableObject[] objects
