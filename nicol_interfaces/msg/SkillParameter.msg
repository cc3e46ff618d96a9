# One argument of a skill. If it accepts none of these, it is free text.
string name
bool objects      # accepts the name of an object on the table
string[] choices  # accepts these words
bool number       # accepts a decimal number
