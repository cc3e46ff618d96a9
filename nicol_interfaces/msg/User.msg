# The person across the table, in the world frame, as of the stamp.
std_msgs/Header header
bool present                    # if false, the other fields mean nothing
geometry_msgs/Point face        # m
bool hand_seen
geometry_msgs/Point hand        # the one that is being used, m
string[] keypoint_names         # of those that are seen, such as left_wrist
geometry_msgs/Point[] keypoints # m
string camera                   # that saw them: user_cam or left_eye_cam
geometry_msgs/Point[] pixels    # the keypoints in its picture, x and y from 0 to 1
