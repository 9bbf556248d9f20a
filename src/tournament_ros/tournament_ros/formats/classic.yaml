# The World Baseball Classic since 2023, with that year's bracket.
# The real tie-break goes on from head-to-head to runs allowed, for which a lot stands here.
name: Classic
stages:
  - name: Pools
    play: round-robin
    groups:
      A: [1, 8, 9, 16, 17]
      B: [2, 7, 10, 15, 18]
      C: [3, 6, 11, 14, 19]
      D: [4, 5, 12, 13, 20]
  - name: Knockout
    play: knockout
    teams: [A.1, B.2, D.1, C.2, B.1, A.2, C.1, D.2]
