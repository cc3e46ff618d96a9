# The present conversation.
string id            # differs from one conversation to the next
string participant
string condition
string persona       # as it was named
string robot_name    # of that persona; may be empty
string[] personas    # the names that a new conversation can take
