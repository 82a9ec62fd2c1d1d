def rows(w):
    return ()
