# One argument of a skill. With neither objects nor choices it is free text.
string name
bool objects      # accepts the name of an object on the table
string[] choices  # accepts these words
