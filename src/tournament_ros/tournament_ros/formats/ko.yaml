# The standard knockout: 1 meets 16, and 1 and 2 can meet only in the final.
name: Knockout
stages:
  - name: Knockout
    play: knockout
    teams: 1-16
