# Latched on `body/state`. A body that sends none is taken to be real, and free to move.
string refusal  # Why it takes no trajectory now, as a sentence for the robot to say; or empty.
bool disabled   # It waits for an operator to call `body/enable`.
bool dry_run    # It only shows trajectories, and reports them on `body/planned_joint_states`.
bool simulated  # It can hurt nobody, so its arms move unwatched and its messages may be late.
