# Builds heat.f90 against an installed Haloport, with any Fortran 2018 compiler. Set PKG_CONFIG_PATH first.
FC = mpifort
FFLAGS = -O2

heat_fortran: heat.f90 haloport.o
	$(FC) $(FFLAGS) $^ -o $@ $(shell pkg-config --libs haloport-c)

# One compiler cannot read another's modules, so the module is compiled here.
haloport.o:
	$(FC) $(FFLAGS) -c $(shell pkg-config --variable=source haloport-fortran) -o $@
