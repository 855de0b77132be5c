"""`make bench`: times ptrace beside its peers, and checks that their answers agree.

To add rows, give a module in areas/ a list ROWS. programs/ holds what the rows run.
"""
