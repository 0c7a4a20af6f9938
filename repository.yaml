name: doings
