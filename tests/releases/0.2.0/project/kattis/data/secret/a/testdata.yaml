accept_score: 40
