from doings.core.settings import Section, Term


class Activity(Section):
    uses: tuple[Term, ...] = ()
    rooms: tuple[Term, ...] = ()


class Knowledge(Section):
    builtin: bool = True
