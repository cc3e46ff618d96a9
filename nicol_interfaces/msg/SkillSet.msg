# The skills of one node. Publish it transient-local on `skills`.
string action  # full name of the Step action that carries them out
Skill[] skills
