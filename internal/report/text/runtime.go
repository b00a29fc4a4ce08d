package text

func (p *printer) runtime() {}
