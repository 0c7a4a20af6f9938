"""Noticing mistakes in a task, and prompting gently (Das, Cook, Schmitter-Edgecombe & Seelye 2012)."""
