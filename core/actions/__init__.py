"""One function for each thing that a person, an agent or a program can do.

An action checks the actor's rights, notes that a person acted, and tells the thread. Commands,
buttons, routes and tools only translate to it. It raises `Refused` before it changes anything.
"""
