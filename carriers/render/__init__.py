"""Turn a warp into pixels, by separable or free-form sampling."""
