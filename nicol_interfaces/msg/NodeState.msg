# Sent by each node on `nodes`, on every change and once a second.
string STARTING=starting
string READY=ready

string name
string state
uint32 pid
string machine  # the same for nodes that share their process ids
