"""PUCK (Das, Cook, Schmitter-Edgecombe & Seelye 2012): whether each step of a task needs a prompt."""
