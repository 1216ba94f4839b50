import crosswarp.halide as hl
import numpy as np

picture = np.zeros((64, 64), np.uint8)
picture[:, 2] = 90

x, y, yi = hl.vars("x y yi")
edged = hl.BoundaryConditions.repeat_edge(hl.Buffer(picture))
across, blur = hl.Func("across"), hl.Func("blur")
r = hl.RDom([(-1, 3)])
across[x, y] = hl.sum(hl.u16(edged[x + r, y]))
blur[x, y] = hl.u8(hl.sum(across[x, y + r]) / 9)

blur.split(y, y, yi, 32).parallel(y).vectorize(x, 16)
across.store_at(blur, y).compute_at(blur, yi).vectorize(x, 16)
print(np.asarray(blur.realize([64, 64]))[0, :5].tolist())
