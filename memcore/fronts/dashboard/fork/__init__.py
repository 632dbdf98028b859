"""Fork: what if this step had gone differently?"""
