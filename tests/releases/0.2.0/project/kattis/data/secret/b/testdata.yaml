accept_score: 60
