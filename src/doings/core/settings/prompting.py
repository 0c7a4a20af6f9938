from doings.core.settings import Section


class Prompting(Section):
    daily_cap: int = 8
