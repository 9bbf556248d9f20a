# The World Baseball Classic of 2009.
name: MDE²
stages:
  - name: Round 1
    play: modified-double-elimination
    draw: within-groups
    groups:
      A: [1, 8, 9, 16]
      B: [2, 7, 10, 15]
      C: [3, 6, 11, 14]
      D: [4, 5, 12, 13]
  - name: Round 2
    play: modified-double-elimination
    pots: [[A, B, C, D]]  # which pools come together is drawn; without this line it is A and B, C and D
    groups:
      E: [A.1, B.2, B.1, A.2]
      F: [C.1, D.2, D.1, C.2]
  - name: Finals
    play: knockout
    teams: [E.1, F.2, F.1, E.2]
