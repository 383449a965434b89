"""Refinement on the vectors' own manifold (Chu et al. 2019).

Every step works on blocks of points and reduces each block as it is produced. Besides the input
and output, only the window's N x N matrix is ever held.
"""
