"""The window that the demos draw in. It needs trackdepth's `games` extra."""

import numpy as np
import pygame


def show(title: str, *pictures: np.ndarray) -> bool:
    """Show RGB pictures of one height, side by side. False once the window has been closed or Esc pressed."""
    picture = pygame.surfarray.make_surface(np.hstack(pictures).swapaxes(0, 1))
    screen = pygame.display.get_surface() or pygame.display.set_mode(picture.size, pygame.RESIZABLE)
    screen.blit(pygame.transform.smoothscale(picture, screen.size))
    pygame.display.set_caption(title)
    pygame.display.flip()
    return not pygame.event.get(pygame.QUIT) and pygame.K_ESCAPE not in [
        event.dict.get("key") for event in pygame.event.get()
    ]
