# Something the robot can do when a reply holds <name(arguments)>.
string name
string description
string example
SkillParameter[] parameters
