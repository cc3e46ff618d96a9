"""`nicol bench soak`: does the whole robot stay up?"""
