0.5::heads(1). 0.4::heads(2).
some :- heads(_).
evidence(some, true).
