// launch: paths global=1 out=int[4] rounds=3
void note(int **where, int *what) { *where = what; }

// Each address is constant once the calls are inlined, so only the paths tell these uses apart.
kernel void paths(global int *out, int rounds) {
    int *kept;
    for (int i = 0; i < rounds; i++) {
        int renewed = i;
        note(&kept, &renewed);
        if (i == 1) continue;
        if (i > 0) out[0] = *kept;
    }
    {
        int ended = 1;
        note(&kept, &ended);
        if (rounds > 1) out[1] = *kept;
    }
    for (int i = 0; i < rounds; i++)
        if (i == 2) out[2] = *kept;
    //^ error[dangling-pointer]
}
