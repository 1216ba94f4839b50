NVCC = nvcc
FLAGS = -O2 -arch=sm_20 -gencode arch=compute_35,code=sm_35 -Xcompiler -Wall,-fopenmp

program: main.o scale.o host.o
	$(NVCC) $(FLAGS) $^ -o $@ -L/usr/local/cuda/lib64 -lcuda -lcudart

%.o: %.cu
	$(NVCC) $(FLAGS) -I/usr/local/cuda/include -dc $<

%.o: %.cc
	$(NVCC) $(FLAGS) -c $<
